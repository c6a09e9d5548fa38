package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"motionshield/internal/agent"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
)

const (
	maxRequestBytes = 2 * agent.MaxArgumentBytes
	maxHeaderBytes  = 16 << 10
	headerTimeout   = 5 * time.Second
	idleTimeout     = time.Minute
)

// hangUpKey finds a channel that closes when the caller's connection does. Before protocol version 2026-07-28 the SDK
// does not pass that on.
type hangUpKey struct{}

// Listen serves at the profile's agents.listen until ctx ends. If that is not set it opens nothing, and only waits.
func Listen(ctx context.Context, p *profile.Profile, desk *agent.Desk, do Driver) error {
	if p.Agents == nil || p.Agents.Listen == "" {
		<-ctx.Done()
		return nil
	}
	listener, err := net.Listen("tcp", p.Agents.Listen)
	if err != nil {
		return fmt.Errorf("agents.listen: %w", err)
	}
	return Serve(ctx, listener, desk, do)
}

// Serve answers MCP over HTTP at /mcp until ctx ends. Each call is authenticated on its own by its bearer token,
// rather than the connection, because a stop must work without one.
func Serve(ctx context.Context, listener net.Listener, desk *agent.Desk, do Driver) error {
	s := &server{desk, do, func(now machine.Now, request *mcp.CallToolRequest) agent.Caller {
		return desk.ByToken(now, bearer(request.Extra.Header), time.Now())
	}}
	built := s.build()
	protocol := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return built }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequestBytes,
	})
	routes := http.NewServeMux()
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		protocol.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), hangUpKey{}, r.Context().Done())))
	})
	web := &http.Server{
		Handler:           http.NewCrossOriginProtection().Handler(routes),
		ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
	}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func bearer(header http.Header) string {
	if words := strings.Fields(header.Get("Authorization")); len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		return words[1]
	}
	return ""
}
