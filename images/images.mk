.PHONY: images compose test-containers parity perf-containers

images: $(READY)
	@$(BIN)/arena images $(addprefix --framework ,$(FRAMEWORK))

compose: $(READY)
	$(BIN)/python images/write_compose.py > compose.yaml.new && mv compose.yaml.new compose.yaml

test-containers: $(READY)
	$(BIN)/pytest -m docker tests/e2e/containers $(ARGS)

parity: $(READY)
	WIREARENA_PARITY="$(FRAMEWORK)" $(BIN)/pytest -m docker tests/e2e/containers/test_parity.py $(ARGS)

perf-containers: $(READY)
	$(BIN)/python benchmarks/containers.py $(ARGS)
