"""The gateway: a scripted model, a tool service, and the record of all that reached them."""
