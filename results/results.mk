.PHONY: results docs check-results

# Without RUN=DIR, it makes a whole mock run first.
results: $(READY)
	@set -e; run="$(RUN)"; \
	if [ -z "$$run" ]; then \
		run=results/runs/reference-$$(date +%Y%m%d-%H%M%S); \
		$(BIN)/arena run --runtime local --profile all --out "$$run" $(ARGS); \
	fi; \
	$(BIN)/python -m arena.publishing reference "$$run"
	@$(BIN)/python -m arena.publishing docs

docs: $(READY)
	@$(BIN)/python -m arena.publishing docs

check-results: $(READY)
	@$(BIN)/python -m arena.publishing check "$(or $(RUN),$(error Name a whole mock run: RUN=DIR))"
