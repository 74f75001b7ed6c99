package memo

import "testing"

func TestOnlyEntriesInUseStay(t *testing.T) {
	var table Table[string, int]
	table.Set("used", 1)
	table.Set("idle", 2)
	for range 3 * span {
		table.Tick()
		if value, _ := table.Get("used"); value != 1 {
			t.Fatal("an entry in use was forgotten")
		}
	}
	if _, ok := table.Get("idle"); ok {
		t.Error("an idle entry was kept")
	}
}
