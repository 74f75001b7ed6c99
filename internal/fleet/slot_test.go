package fleet

import (
	"slices"
	"testing"
	"time"
)

// slots returns, in the zone's time, when a scheduler that looks each minute would start the agent.
func slots(cron string, from time.Time, span time.Duration) (starts []string) {
	a := Agent{Cadence: "daily", Cron: cron}
	last, _ := a.Slot(from, from.Location())
	for now := from; now.Before(from.Add(span)); now = now.Add(time.Minute) {
		if slot, due := a.Slot(now, from.Location()); due && slot > last {
			last, starts = slot, append(starts, now.Format("2 15:04 MST"))
		}
	}
	return starts
}

func TestSlotsAcrossDaylightSaving(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	spring, autumn := time.Date(2027, 3, 28, 0, 45, 0, 0, berlin), time.Date(2027, 10, 31, 0, 45, 0, 0, berlin)
	for _, c := range []struct {
		cron string
		from time.Time
		span time.Duration
		want []string
	}{
		{"30 2 * * *", spring, 30 * time.Hour, []string{"28 03:00 CEST", "29 02:30 CEST"}},
		{"30 2 * * *", autumn, 30 * time.Hour, []string{"31 02:30 CEST", "1 02:30 CET"}},
		{"30 * * * *", spring, 3 * time.Hour, []string{"28 01:30 CET", "28 03:30 CEST", "28 04:30 CEST"}},
		{"30 * * * *", autumn, 4 * time.Hour, []string{"31 01:30 CEST", "31 02:30 CEST", "31 02:30 CET", "31 03:30 CET"}},
		{"0 9 * * 7", spring, 48 * time.Hour, []string{"28 09:00 CEST"}},
	} {
		if got := slots(c.cron, c.from, c.span); !slices.Equal(got, c.want) {
			t.Errorf("%s from %v: %q, want %q", c.cron, c.from, got, c.want)
		}
	}
}

// Temporal refuses a ?, and counts a weekday's steps up to 7, which is Sunday.
func TestSpecsLeaveTemporalNothingToReadDifferently(t *testing.T) {
	for cron, want := range map[string][]string{
		"0 3 ? * MON":    {"0 3 * * 1"},
		"5/20 3 * * 1/2": {"5,25,45 3 * * 1,3,5"},
		"0 3 */1 * 5-7":  {"0 3 * * 0,5,6"},
		"0 3 1 feb 1":    {"0 3 1 2 *", "0 3 * 2 1"},
	} {
		if got := (Agent{Cron: cron}).Specs(); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", cron, got, want)
		}
	}
}
