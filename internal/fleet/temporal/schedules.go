package temporal

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"tenon/internal/fleet"
)

// catchUp is how late a time is still served after the server was down. Overlaps are skipped, so that is no burst.
const catchUp = 24 * time.Hour

func (c cluster) Declare(ctx context.Context, url string, s fleet.Schedule) (lines []string, err error) {
	prefix, wanted := "tenon/"+fleet.RepoKey(url)+"/", map[string]bool{}
	for _, a := range s.Agents {
		if a.Enabled {
			wanted[prefix+a.Name] = true
			err = errors.Join(err, c.declare(ctx, prefix+a.Name, tick{order{1, fleet.Task{Repo: url}, c.silence}, a, s.Zone.String()}))
			lines = append(lines, a.Name+" runs at "+a.Spec()+" in "+s.Zone.String())
		}
	}
	all, listErr := c.ScheduleClient().List(ctx, client.ScheduleListOptions{Query: `ScheduleId STARTS_WITH "` + prefix + `"`})
	for listErr == nil && all.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, listErr = all.Next(); listErr == nil && strings.HasPrefix(entry.ID, prefix) && !wanted[entry.ID] {
			if failure := c.ScheduleClient().GetHandle(ctx, entry.ID).Delete(ctx); !isUnknown(failure) { // the list lags behind
				err, lines = errors.Join(err, failure), append(lines, entry.ID[len(prefix):]+" no longer runs")
			}
		}
	}
	return lines, errors.Join(err, listErr)
}

func (c cluster) declare(ctx context.Context, id string, t tick) error {
	spec := client.ScheduleSpec{CronExpressions: t.Agent.Specs(), TimeZoneName: t.Zone}
	action := &client.ScheduleWorkflowAction{ID: "tick/" + id, Workflow: tickFlow, Args: []any{t}, TaskQueue: c.queue}
	_, err := c.ScheduleClient().Create(ctx, client.ScheduleOptions{ID: id, Spec: spec, Action: action, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: catchUp})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	return c.ScheduleClient().GetHandle(ctx, id).Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
		schedule := in.Description.Schedule // with the operator's pause, if there is one
		schedule.Spec, schedule.Action = &spec, action
		return &client.ScheduleUpdate{Schedule: &schedule}, nil
	}})
}
