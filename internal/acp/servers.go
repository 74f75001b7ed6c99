package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"tenon/internal/extend/mcpclient"
)

// serversOf returns the editor's MCP servers, of the kinds that Initialize names.
func serversOf(given []sdk.McpServer) map[string]mcpclient.Config {
	servers := map[string]mcpclient.Config{}
	for _, s := range given {
		switch {
		case s.Stdio != nil:
			env := map[string]string{}
			for _, variable := range s.Stdio.Env {
				env[variable.Name] = variable.Value
			}
			servers[s.Stdio.Name] = mcpclient.Config{Command: s.Stdio.Command, Args: s.Stdio.Args, Env: env}
		case s.Http != nil:
			servers[s.Http.Name] = remoteServer("http", s.Http.Url, s.Http.Headers)
		case s.Sse != nil:
			servers[s.Sse.Name] = remoteServer("sse", s.Sse.Url, s.Sse.Headers)
		}
	}
	return servers
}

func remoteServer(kind, address string, headers []sdk.HttpHeader) mcpclient.Config {
	c := mcpclient.Config{Type: kind, URL: address, Headers: map[string]string{}}
	for _, header := range headers {
		c.Headers[header.Name] = header.Value
	}
	return c
}
