package fleet

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Spec returns the agent's times, in the five fields of cron. A cadence alone means three in the morning.
func (a Agent) Spec() string {
	return cmp.Or(a.Cron, map[string]string{"daily": "0 3 * * *", "weekly": "0 3 * * 1", "monthly": "0 3 1 * *"}[a.Cadence])
}

// Specs is Spec in lists of numbers, which no other scheduler reads differently. It is for
// one that wants both the day and the weekday to match, where cron wants either.
func (a Agent) Specs() []string {
	parsed, _ := parseCron(a.Spec()) // it was checked when it was read
	s := parsed.(*cron.SpecSchedule)
	spell := func(day, weekday string) string {
		return strings.Join([]string{numbers(s.Minute), numbers(s.Hour), day, numbers(s.Month), weekday}, " ")
	}
	if (s.Dom|s.Dow)&star != 0 {
		return []string{spell(numbers(s.Dom), numbers(s.Dow))}
	}
	return []string{spell(numbers(s.Dom), "*"), spell("*", numbers(s.Dow))}
}

// star is the library's mark of a field that allows anything. Each lower bit stands for a number.
const star = 1 << 63

func numbers(field uint64) string {
	if field&star != 0 {
		return "*"
	}
	var list []string
	for ; field != 0; field &= field - 1 {
		list = append(list, strconv.Itoa(bits.TrailingZeros64(field)))
	}
	return strings.Join(list, ",")
}

func parseCron(spec string) (cron.Schedule, error) {
	fields := strings.Fields(spec)
	if len(fields) != 5 || strings.Contains(spec, "=") {
		return nil, fmt.Errorf("%q is not five fields; write minute, hour, day, month and weekday, as in \"0 3 * * 1\"", spec)
	}
	days := strings.Split(fields[4], ",")
	for i, day := range days { // the library knows Sunday only as 0
		if from, ok := strings.CutSuffix(day, "-7"); ok {
			days[i] = from + "-6,0"
		} else if day == "7" {
			days[i] = "0"
		}
	}
	return cron.ParseStandard("CRON_TZ=UTC " + strings.Join(fields[:4], " ") + " " + strings.Join(days, ","))
}

func checkCron(spec string) error {
	times, err := parseCron(spec)
	if err == nil && times.Next(time.Now()).IsZero() {
		err = fmt.Errorf("%q never comes; check its day and month", spec)
	}
	return err
}

// Slot returns a name for the agent's latest time up to now, if that is within one cadence. Names rise with time.
//
// Times are read off the zone's clock, so when that jumps, a time that is skipped is due at
// once, and one that comes twice has one name. An agent that runs every hour goes on at its pace.
func (a Agent) Slot(now time.Time, zone *time.Location) (name string, ok bool) {
	times, err := parseCron(a.Spec())
	if err != nil {
		return "", false
	}
	_, offset := now.In(zone).Zone()
	shift := time.Duration(offset) * time.Second
	clock := now.UTC().Add(shift)
	days := map[string]int{"daily": 1, "weekly": 7, "monthly": 31}[a.Cadence]
	var slot time.Time
	for next := times.Next(clock.AddDate(0, 0, -days)); !next.IsZero() && !next.After(clock); next = times.Next(next) {
		slot = next
	}
	ok = !slot.IsZero()
	if strings.Fields(a.Spec())[1] == "*" {
		slot = slot.Add(-shift)
	}
	return slot.Format("20060102-1504"), ok
}

// Job returns the task of one of the agent's slots in a repository.
func (a Agent) Job(repo, slot string) Task {
	return Task{
		ID: a.Name + "-" + slot + "-" + RepoKey(repo)[:8], Repo: repo, Agent: a.Name, Title: a.Name + ": " + a.Cadence + " run",
		Description: cmp.Or(a.Task, "Do your usual work, as your persona and your memory describe it."),
	}
}
