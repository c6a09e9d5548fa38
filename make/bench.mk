.PHONY: bench bench-graph soak probe

# Run these on a quiet machine. Each figure is printed beside its target, and a miss fails the run.
bench: bench-graph

bench-graph: probe
	$(ISOLATED) build/bench $(BENCH_ARGS) relay-ratio obstacle cloud

# About 15 minutes.
soak: probe
	$(ISOLATED) build/bench $(BENCH_ARGS) signals load

probe: build
	scripts/with-ros go build -trimpath -tags ros -o build/bench ./test/bench
