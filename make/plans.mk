.PHONY: mcp-client test-routes bench-plans

# The graph tests run without a network, so their MCP client is installed first.
test-graph: mcp-client
mcp-client:
	@scripts/mcp-python -c ''

test-routes:
	go test ./internal/route -run Seeded -v -maps 10000

bench-plans:
	go test -run '^$$' -bench . ./internal/route ./internal/toolpath ./internal/survey ./internal/agent ./internal/mcpserver
