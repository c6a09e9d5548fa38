.PHONY: mcp-client test-routes bench-plans bench-commands

# The graph tests run without a network, so their MCP client is installed first.
test-graph: mcp-client
mcp-client:
	@scripts/mcp-python -c ''

test-routes:
	go test ./internal/route -run Seeded -v -maps 10000

bench-plans:
	go test -run '^$$' -bench . ./internal/route ./internal/toolpath ./internal/survey ./internal/agent ./internal/mcpserver

# `make bench-commands BENCH=Commands/scan-map` times one command.
BENCH ?= .
bench-commands: z3
	go test -tags z3 -run '^$$' -bench '$(BENCH)' -benchtime 3x ./cmd/shield
