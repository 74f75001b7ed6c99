//go:build linux

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// An agent is a profile whose program has been found.
type agent struct {
	Profile
	path    string // the executable
	install string // the file or folder that counts as its installation
}

// findAgents returns the agents named by -agents, or else all that are installed.
func findAgents(opts *options) ([]agent, error) {
	profiles, err := loadProfiles(opts.profiles)
	if err != nil {
		return nil, err
	}
	for name := range opts.bins {
		if _, err := findProfile(profiles, name); err != nil {
			return nil, err
		}
	}
	var agents []agent
	if len(opts.agents) == 0 {
		for _, p := range profiles {
			if a, ok := locate(p, opts); ok {
				agents = append(agents, a)
			}
		}
	}
	for _, name := range opts.agents {
		p, err := findProfile(profiles, name)
		if err != nil {
			return nil, err
		}
		a, ok := locate(p, opts)
		if !ok {
			return nil, fmt.Errorf("%s is not installed: give -peers or -bin", name)
		}
		agents = append(agents, a)
	}
	if len(agents) == 0 {
		return nil, errors.New("no agents found: give -peers or -bin")
	}
	return agents, nil
}

func locate(p Profile, opts *options) (agent, bool) {
	if path, ok := opts.bins[p.Name]; ok {
		return agent{p, path, path}, true
	}
	matches, _ := filepath.Glob(filepath.Join(opts.peers, p.Bin))
	if p.Bin == "" || len(matches) == 0 {
		return agent{}, false
	}
	folder, _, _ := strings.Cut(p.Bin, "/")
	return agent{p, matches[0], filepath.Join(opts.peers, folder)}, true
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// describe asks the agent for its version, which also brings it into the page cache.
func (t *trial) describe() entrant {
	e := entrant{Name: t.agent.Name, Version: "unknown", InstalledMB: float64(installedSize(t.agent.install)) / 1e6}
	log, err := os.Create(filepath.Join(t.dir, "version.log"))
	if err != nil {
		return e
	}
	defer log.Close()
	p := newProcess(t.command([]string{"--version"}))
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if p.start(t.opts.timeout) != nil {
		return e
	}
	p.finish()
	if output, _ := os.ReadFile(log.Name()); versionNumber.Match(output) {
		e.Version = string(versionNumber.Find(output))
	}
	return e
}

// installedSize adds up the files below root, counting hard links once.
func installedSize(root string) (size int64) {
	root, _ = filepath.EvalSymlinks(root)
	seen := map[uint64]bool{}
	_ = filepath.Walk(root, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			if inode := info.Sys().(*syscall.Stat_t).Ino; !seen[inode] {
				seen[inode] = true
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
