// Package web holds the tools that reach the web, fetch and web_search, and remembers
// what they brought back.
package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/textfile"
	"tenon/tool"
)

const (
	timeLimit    = 30 * time.Second
	maxBytes     = 5 << 20
	maxRedirects = 10
	userAgent    = "tenon"
)

const fetchDescription = "Get a web page as Markdown, or any other text by URL. A long one comes in pages."

type fetchArgs struct {
	URL  string `json:"url"`
	Page int    `json:"page,omitempty" jsonschema:"from 1"`
}

// A Fetcher gets pages.
type Fetcher struct {
	// Clear returns the context in which to follow a redirect to another host, or says why not.
	Clear func(ctx context.Context, url, host string) (context.Context, error)
	// PageBytes is the most text that one result may hold.
	PageBytes int
}

// Tool returns the tool fetch.
func (f Fetcher) Tool() tool.Tool {
	return tool.New("fetch", fetchDescription, func(a fetchArgs) (tool.Action, error) {
		if a.URL = strings.TrimSpace(a.URL); !strings.Contains(a.URL, "://") {
			a.URL = "https://" + a.URL
		}
		u, err := parseURL(&url.URL{}, a.URL)
		if err != nil {
			return tool.Action{}, err
		}
		return tool.Action{
			Title:  u.String(),
			Access: tool.Access{Host: u.Hostname()},
			Run: func(ctx context.Context) (event.Output, error) {
				text, err := f.follow(ctx, u)
				if err == nil {
					text, err = page(text, max(a.Page, 1), f.PageBytes)
				}
				return event.Output{Text: text, Fetched: text != ""}, err
			},
		}, nil
	})
}

func parseURL(base *url.URL, text string) (*url.URL, error) {
	u, err := base.Parse(text)
	switch {
	case err != nil:
		return nil, err
	case u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, fmt.Errorf("%s is no http or https address", u.Redacted())
	case u.User != nil:
		return nil, errors.New("an address with a user name is not fetched, as it can disguise its host")
	}
	u.Host = strings.ToLower(u.Host)
	return u, nil
}

// follow judges each new host on the way like the first.
func (f Fetcher) follow(ctx context.Context, u *url.URL) (string, error) {
	for range maxRedirects {
		text, location, err := get(ctx, u)
		if location == "" {
			return text, err
		}
		next, err := parseURL(u, location)
		if err == nil && next.Hostname() != u.Hostname() {
			ctx, err = f.Clear(ctx, next.String(), next.Hostname())
		}
		if err != nil {
			return "", fmt.Errorf("the redirect from %s was not followed: %w", u, err)
		}
		u = next
	}
	return "", fmt.Errorf("there were more than %d redirects", maxRedirects)
}

// get returns a page's text, or where it has moved.
func get(ctx context.Context, u *url.URL) (text, location string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("%s took over %v", u.Host, timeLimit))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return "", "", err
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.5")
	response, err := guarded(request, reach{u.Hostname(), tool.HostNamed(ctx)})
	if err != nil {
		return "", "", err
	}
	defer response.Body.Close()
	if location := response.Header.Get("Location"); response.StatusCode/100 == 3 && location != "" {
		return "", location, nil
	}
	if response.StatusCode/100 != 2 {
		return "", "", fmt.Errorf("%s answered HTTP %d %s", u.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}
	text, err = read(response)
	return text, "", err
}

// page cuts text at line ends where it can.
func page(text string, number, size int) (string, error) {
	const footer = 100
	var pages []string
	for size -= footer; len(text) > size; {
		end := strings.LastIndexByte(text[:size], '\n') + 1
		if end < size/2 {
			end = len(textfile.Clip(text, size))
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	if pages = append(pages, text); number > len(pages) {
		return "", fmt.Errorf("the last page is %d", len(pages))
	}
	if text = pages[number-1]; len(pages) > 1 {
		text += fmt.Sprintf("\n[page %d of %d]", number, len(pages))
	}
	return text, nil
}
