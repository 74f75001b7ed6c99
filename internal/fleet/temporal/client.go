// Package temporal runs the fleet's jobs as Temporal workflows. Queues, leases and timers are the server's.
package temporal

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"tenon/internal/fleet"
)

type cluster struct {
	client.Client
	queue string
	// silence is how long a job's worker may go unheard before another takes the job.
	silence time.Duration
}

// Dial connects to a server. An API key or a certificate implies TLS.
func Dial(ctx context.Context, c fleet.Temporal, apiKey string, logs io.Writer) (fleet.Cluster, error) {
	o := client.Options{HostPort: c.Address, Namespace: c.Namespace, Logger: log.NewStructuredLogger(slog.New(slog.NewTextHandler(logs, &slog.HandlerOptions{Level: slog.LevelError})))}
	var err error
	if apiKey != "" {
		o.Credentials = client.NewAPIKeyStaticCredentials(apiKey)
	}
	if c.TLS || apiKey+c.CA+c.Cert != "" {
		if o.ConnectionOptions.TLS, err = tlsConfig(c); err != nil {
			return nil, err
		}
	}
	connected, err := client.DialContext(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w", c.Address, err)
	}
	return cluster{connected, cmp.Or(c.Queue, "tenon"), cmp.Or(c.Silence, time.Minute)}, nil
}

func tlsConfig(c fleet.Temporal) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CA != "" {
		pem, err := os.ReadFile(c.CA)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, cmp.Or(err, errors.New(c.CA+" holds no PEM certificate"))
		}
	}
	if c.Cert+c.Key != "" {
		pair, err := tls.LoadX509KeyPair(c.Cert, c.Key)
		if err != nil {
			return nil, fmt.Errorf("temporal's cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func jobID(t fleet.Task) string { return "job/" + t.Key() }

// Submit starts a job anew only if its last run failed or was cancelled.
func (c cluster) Submit(ctx context.Context, t fleet.Task) (func(context.Context) (fleet.Result, error), error) {
	run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: jobID(t), TaskQueue: c.queue, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
	}, jobFlow, order{Version: 1, Task: t, Silence: c.silence})
	return func(ctx context.Context) (result fleet.Result, err error) {
		err = run.Get(ctx, &result)
		return result, cause(err)
	}, err
}

// cause drops the layers of workflows and activities from an error.
func cause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// Cancel looks first, as the server would call it a success to cancel a job that has ended.
func (c cluster) Cancel(ctx context.Context, t fleet.Task) error {
	job, err := c.DescribeWorkflow(ctx, jobID(t), "")
	if isUnknown(err) || err == nil && job.WorkflowCloseTime != nil {
		return fmt.Errorf("no job with the id %s is running", t.ID)
	} else if err != nil {
		return err
	}
	return c.CancelWorkflow(ctx, jobID(t), "")
}

func isUnknown(err error) bool { return errors.As(err, new(*serviceerror.NotFound)) }

func (c cluster) Jobs(ctx context.Context, limit int) ([]fleet.Listed, error) {
	jobs := []fleet.Listed{}
	request := &workflowservice.ListWorkflowExecutionsRequest{PageSize: int32(min(limit, 1000)), Query: fmt.Sprintf(`WorkflowType = %q AND ExecutionStatus != "ContinuedAsNew"`, jobFlow)}
	for {
		page, err := c.ListWorkflow(ctx, request)
		for _, e := range page.GetExecutions()[:min(len(page.GetExecutions()), limit-len(jobs))] {
			job := fleet.Listed{ID: strings.TrimPrefix(e.Execution.WorkflowId, "job/"), State: strings.ToLower(e.Status.String()), Started: e.StartTime.AsTime()}
			if e.Status == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED {
				err = errors.Join(err, c.GetWorkflow(ctx, e.Execution.WorkflowId, e.Execution.RunId).Get(ctx, &job.Result))
			}
			jobs = append(jobs, job)
		}
		if request.NextPageToken = page.GetNextPageToken(); err != nil || len(jobs) == limit || len(request.NextPageToken) == 0 {
			return jobs, err
		}
	}
}
