package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/tool"
)

// TavilyKey is the variable that holds the key for Tavily.
const TavilyKey = "TAVILY_API_KEY"

const (
	tavilyURL  = "https://api.tavily.com"
	maxResults = 6
)

// A Searcher asks a SearXNG server if it has the address of one, and else Tavily.
type Searcher struct {
	SearXNG string
	// Tavily is "" for the usual address.
	Tavily, Key string
}

// Ready reports whether there is a service to ask.
func (s Searcher) Ready() bool { return s.SearXNG != "" || s.Key != "" }

type searchArgs struct {
	Query string `json:"query"`
}

// Tool returns the tool web_search.
func (s Searcher) Tool() tool.Tool {
	return tool.New("web_search", "Search the web for titles, addresses and excerpts.", func(a searchArgs) (tool.Action, error) {
		if !s.Ready() {
			return tool.Action{}, errors.New("no search service is set up; the user can set " + TavilyKey + " or web.searxng")
		}
		if strings.TrimSpace(a.Query) == "" {
			return tool.Action{}, errors.New("the query is empty")
		}
		request, err := s.request(a.Query)
		if err != nil {
			return tool.Action{}, fmt.Errorf("the search service's address cannot be used: %w", err)
		}
		return tool.Action{
			Title:  a.Query,
			Access: tool.Access{Host: request.URL.Hostname()},
			Run: func(ctx context.Context) (event.Output, error) {
				text, err := s.search(request.WithContext(ctx))
				return event.Output{Text: text, Fetched: err == nil}, err
			},
		}, nil
	})
}

func (s Searcher) request(query string) (*http.Request, error) {
	address := strings.TrimSuffix(strings.TrimRight(cmp.Or(s.SearXNG, s.Tavily, tavilyURL), "/"), "/search") + "/search"
	if s.SearXNG != "" {
		return http.NewRequest(http.MethodGet, address+"?"+url.Values{"q": {query}, "format": {"json"}}.Encode(), nil)
	}
	body, _ := json.Marshal(map[string]any{"query": query, "max_results": maxResults}) // these always encode
	request, err := http.NewRequest(http.MethodPost, address, bytes.NewReader(body))
	if err == nil {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Authorization", "Bearer "+s.Key)
	}
	return request, err
}

func (s Searcher) search(request *http.Request) (string, error) {
	request.Header.Set("User-Agent", userAgent)
	client := http.Client{Timeout: timeLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer struct {
		Results []struct{ Title, URL, Content string }
		// Detail is Tavily's reason for a refusal.
		Detail struct{ Error string }
		// Failed has SearXNG's engines that gave no answer, each with the reason. Its status is 200 even if that is all of them.
		Failed [][]string `json:"unresponsive_engines"`
	}
	switch err := json.NewDecoder(io.LimitReader(response.Body, maxBytes)).Decode(&answer); {
	case response.StatusCode != http.StatusOK:
		said := strings.TrimRight(fmt.Sprintf("HTTP %d: %s", response.StatusCode, clip.Line(answer.Detail.Error, 300)), ":. ")
		return "", fmt.Errorf("%s answered %s%s", request.URL.Host, said, s.remedy(response.StatusCode))
	case err != nil:
		return "", fmt.Errorf("%s did not answer as a search service: %w", request.URL.Host, err)
	case len(answer.Results) == 0 && len(answer.Failed) > 0:
		return "", fmt.Errorf("%s has no results, but these of its engines failed: %s", request.URL.Host, clip.Line(fmt.Sprint(answer.Failed), 300))
	}
	var entries []string
	for _, r := range answer.Results[:min(len(answer.Results), maxResults)] {
		entries = append(entries, clip.Line(r.Title, 120)+"\n"+clip.Line(r.URL, 300)+"\n"+clip.Line(strings.Join(strings.Fields(r.Content), " "), 400))
	}
	return cmp.Or(strings.Join(entries, "\n\n"), "No results."), nil
}

func (s Searcher) remedy(status int) string {
	switch {
	case s.SearXNG != "" && status == http.StatusForbidden:
		return "; its settings.yml must list json under search.formats"
	case s.SearXNG == "" && status == http.StatusUnauthorized:
		return "; the user should check " + TavilyKey
	}
	return ""
}
