.PHONY: results docs check-results

WHOLE := --protocol own --protocol compared --profile all --profile cures --profile alternatives

# Without RUN=DIR, it makes a whole mock run first.
results: $(READY)
	@set -e; run="$(RUN)"; \
	if [ -z "$$run" ]; then \
		run=results/runs/reference-$$(date +%Y%m%d-%H%M%S); \
		$(BIN)/arena run --runtime local $(WHOLE) --out "$$run" $(ARGS); \
	fi; \
	$(BIN)/python -m scripts.publish reference "$$run"
	@$(BIN)/python -m scripts.publish docs

docs: $(READY)
	@$(BIN)/python -m scripts.publish docs

check-results: $(READY)
	@$(BIN)/python -m scripts.publish check "$(or $(RUN),$(error Name a whole mock run: RUN=DIR))"
