package mcpserver

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// From this version of the protocol on, a server sends no requests: it asks in a result,
	// and the client repeats its call with the answer.
	asksInResults = "2026-07-28"
	rootsLimit    = 5 * time.Second
)

// rootsOf returns the folders that the client works in, or else the question to put to it.
// A client that offers roots and then fails to list them has none.
//
//nolint:staticcheck // roots are deprecated, but they are all that some editors tell of their folder
func rootsOf(ctx context.Context, req *mcp.CallToolRequest) (folders []string, ask mcp.InputRequestMap) {
	if can := req.ClientCapabilities(); can == nil || can.RootsV2 == nil {
		return nil, nil
	}
	listed, _ := req.Params.InputResponses["roots"].(*mcp.ListRootsResult)
	if req.ProtocolVersion() < asksInResults {
		ctx, cancel := context.WithTimeout(ctx, rootsLimit)
		defer cancel()
		listed, _ = req.Session.ListRoots(ctx, nil)
	} else if req.Params.InputResponses == nil {
		return nil, mcp.InputRequestMap{"roots": &mcp.ListRootsParams{}}
	}
	if listed == nil {
		return nil, nil
	}
	for _, root := range listed.Roots {
		if root != nil && folderOf(root.URI) != "" {
			folders = append(folders, folderOf(root.URI))
		}
	}
	return folders, nil
}

// folderOf returns the path in a URI of this machine's files, or "".
func folderOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil {
		// Some clients paste the path in as it is, with any % in it.
		if path, ok := strings.CutPrefix(uri, "file:///"); ok {
			u = &url.URL{Scheme: "file", Path: "/" + path}
		}
	}
	if u == nil || u.Scheme != "file" || u.Host != "" && u.Host != "localhost" {
		return ""
	}
	if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return filepath.FromSlash(u.Path)
}
