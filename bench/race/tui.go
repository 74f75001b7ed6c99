//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	probeKey   = "ж" // occurs on no start-up screen
	typeEvery  = 20 * time.Millisecond
	echoWithin = 30 * time.Second
	settleFor  = 3 * time.Second
	idleFor    = 5 * time.Second
)

func benchTUI(t *trial) error {
	if t.agent.TUI == nil {
		return errors.ErrUnsupported
	}
	first, err := t.runTUI(0)
	if err != nil {
		return fmt.Errorf("first run: %w", err)
	}
	o, err := t.runTUI(idleFor)
	if err != nil {
		return err
	}
	t.report("tui",
		ms("key echoed, fresh HOME", first.echo),
		ms("key echoed", o.echo),
		megabytes("idle memory", o.memory),
		figure{"idle CPU", "% of a core", 100 * o.cpu.Seconds() / idleFor.Seconds()})
	return nil
}

type tuiOutcome struct {
	echo, cpu time.Duration
	memory    int64
}

// runTUI types until a key is echoed, idles, and then submits the input to
// prove that the keys went to the input box.
func (t *trial) runTUI(idle time.Duration) (o tuiOutcome, err error) {
	p := newProcess(t.command(t.agent.TUI))
	script, log, err := t.prepare(p, oneReplyTask())
	if err != nil {
		return o, err
	}
	defer log.Close()
	master, slave, err := openPTY()
	if err != nil {
		return o, err
	}
	defer master.Close()
	defer slave.Close()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = slave, slave, slave
	p.cmd.SysProcAttr.Setctty = true

	echoed := make(chan time.Time, 1)
	go playTerminal(master, log, probeKey, echoed)
	if err := p.start(t.opts.timeout); err != nil {
		return o, err
	}
	defer p.stop()

	if o.echo, err = typeUntilEchoed(p, master, echoed); err != nil {
		return o, err
	}
	time.Sleep(settleFor)
	_, before := p.sample()
	time.Sleep(idle)
	_, after := p.sample()
	o.memory, o.cpu = proportionalMemory(), after-before

	_, _ = master.WriteString("\r")
	for deadline := time.Now().Add(echoWithin); time.Now().Before(deadline); time.Sleep(typeEvery) {
		if turns, _ := script.Requests(); len(turns) > 0 && bytes.Contains(turns[0].Body, []byte(probeKey)) {
			time.Sleep(time.Second) // let it finish the turn before it is stopped
			return o, nil
		}
	}
	return o, errors.New("the typed text never reached the model")
}

func typeUntilEchoed(p *process, master *os.File, echoed <-chan time.Time) (time.Duration, error) {
	for time.Since(p.started) < echoWithin {
		_, _ = master.WriteString(probeKey)
		select {
		case at := <-echoed:
			return at.Sub(p.started), nil
		case <-p.done:
			return 0, errors.Join(errors.New("exited before echoing a key"), p.err)
		case <-time.After(typeEvery):
		}
	}
	return 0, fmt.Errorf("no key echoed within %v", echoWithin)
}
