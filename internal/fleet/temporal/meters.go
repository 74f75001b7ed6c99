package temporal

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.temporal.io/sdk/client"

	"tenon/internal/fleet"
)

type meters struct {
	registry     *prometheus.Registry
	running      prometheus.Gauge
	seconds      prometheus.Histogram
	ended        *prometheus.CounterVec
	tokens, cost prometheus.Counter
}

func newMeters() *meters {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	return &meters{
		registry: registry,
		running:  with.NewGauge(prometheus.GaugeOpts{Name: "tenon_jobs_running", Help: "Jobs in hand."}),
		seconds:  with.NewHistogram(prometheus.HistogramOpts{Name: "tenon_job_seconds", Help: "How long tries took.", Buckets: prometheus.ExponentialBuckets(1, 3, 9)}),
		ended:    with.NewCounterVec(prometheus.CounterOpts{Name: "tenon_jobs_total", Help: "Tries that have ended, by outcome; error is one to be made again."}, []string{"outcome"}),
		tokens:   with.NewCounter(prometheus.CounterOpts{Name: "tenon_tokens_total", Help: "Tokens spent, as budgets count them."}),
		cost:     with.NewCounter(prometheus.CounterOpts{Name: "tenon_cost_dollars_total", Help: "US dollars spent."}),
	}
}

func (m *meters) begin() (end func()) {
	m.running.Inc()
	timer := prometheus.NewTimer(m.seconds)
	return func() {
		timer.ObserveDuration()
		m.running.Dec()
	}
}

func (m *meters) count(r fleet.Record, err error) {
	outcome := string(r.Outcome())
	if err != nil {
		outcome = "error"
	}
	m.ended.WithLabelValues(outcome).Inc()
	m.tokens.Add(float64(r.Metadata.Tokens))
	m.cost.Add(r.Metadata.Cost)
}

// handler says at /healthz that the worker lives, and at /readyz that it takes jobs.
func (m *meters) handler(working context.Context, c client.Client) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		ctx, cancel := context.WithTimeout(working, 3*time.Second)
		defer cancel()
		if _, err := c.CheckHealth(ctx, &client.CheckHealthRequest{}); err != nil {
			http.Error(w, "draining, or Temporal does not answer", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n"))
	})
	return mux
}
