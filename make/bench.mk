.PHONY: bench bench-core bench-graph soak probe

# Run these on a quiet machine. Each figure from the graph is printed beside its target, and a miss fails the run.
bench: bench-core bench-graph

bench-core:
	go test -run '^$$' -bench . -benchmem ./internal/core ./pkg/gate ./pkg/perception

bench-graph: probe
	$(ISOLATED) build/bench $(BENCH_ARGS) relay-ratio obstacle cloud

# About 15 minutes.
soak: probe
	$(ISOLATED) build/bench $(BENCH_ARGS) signals load

probe: build
	scripts/with-ros go build -trimpath -tags ros -o build/bench ./test/bench
