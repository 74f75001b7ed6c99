//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

// serveCommand plays one scenario file until it is interrupted.
func serveCommand(args []string) error {
	flags := flag.NewFlagSet("race serve", flag.ExitOnError)
	scenario := flags.String("scenario", "", "JSON `file` of steps (required)")
	agent := flags.String("agent", "tenon", "profile whose tool names to use")
	profilesPath := flags.String("profiles", "", "profile `file` to use instead of the built-in agents.json")
	port := flags.Int("port", 0, "loopback port (default: any free one)")
	repoDir := flags.String("repo", ".", "the agent's working `folder`, for tools that take absolute paths")
	dump := flags.String("dump", "", "`folder` in which to save each request body")
	_ = flags.Parse(args)
	if *scenario == "" {
		return errors.New("serve needs -scenario")
	}

	steps, err := loadScenario(*scenario)
	if err != nil {
		return err
	}
	profiles, err := loadProfiles(*profilesPath)
	if err != nil {
		return err
	}
	profile, err := findProfile(profiles, *agent)
	if err != nil {
		return err
	}
	repo, err := filepath.Abs(*repoDir)
	if err != nil {
		return err
	}
	script, err := newScript(profile, steps, repo)
	if err != nil {
		return err
	}
	count, began := 0, time.Now()
	script.Observe = func(r Request) {
		fmt.Println(toJSON(object{"n": count, "step": r.Step, "path": r.Path,
			"bytes": len(r.Body), "ms": millis(r.Arrived.Sub(began))}))
		if *dump != "" {
			if err := writeFile(filepath.Join(*dump, fmt.Sprintf("%04d.json", count)), string(r.Body)); err != nil {
				fmt.Fprintln(os.Stderr, "race:", err)
			}
		}
		count++
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		return err
	}
	defer listener.Close()
	fmt.Printf("http://%s/v1\n", listener.Addr())
	go func() { _ = http.Serve(listener, script) }()
	<-ctx.Done()
	return script.Verify()
}
