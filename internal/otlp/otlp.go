// Package otlp exports a session's events as spans, by OpenTelemetry's conventions for
// generative AI. Its libraries are heavy, so only tenon-fleet links it.
package otlp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"

	"tenon/event"
)

// patience is how long a collector can hold up the end of a run.
const patience = 5 * time.Second

// Export reads one event a line until the end of events, and sends spans to a collector
// over HTTP. With content, they hold what was said and what tools did.
func Export(ctx context.Context, events io.Reader, address string, content bool) error {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the collector's address must start with http:// or https://")
	}
	u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), "/v1/traces") + "/v1/traces"
	// The library's first wait is as long as all of patience.
	retry := otlptracehttp.RetryConfig{Enabled: true, InitialInterval: 100 * time.Millisecond, MaxInterval: patience, MaxElapsedTime: time.Minute}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(u.String()), otlptracehttp.WithTimeout(patience), otlptracehttp.WithRetry(retry))
	if err != nil {
		return err
	}
	var failure atomic.Pointer[error]
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { failure.Store(&err) }))
	service, _ := resource.New(ctx, resource.WithAttributes(semconv.ServiceName("tenon")), resource.WithFromEnv()) // what did parse is used
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))

	s := newSpans(provider.Tracer("tenon"), content)
	for lines := bufio.NewReader(events); err == nil; {
		var line []byte
		var e event.Event
		if line, err = lines.ReadBytes('\n'); e.UnmarshalJSON(line) == nil {
			s.apply(e)
		}
	}
	s.endTurn(time.Now(), "killed")
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err = provider.Shutdown(ctx); failure.Load() != nil {
		err = *failure.Load()
	}
	if err != nil {
		return fmt.Errorf("not all spans reached %s: %w", u.Redacted(), err)
	}
	return nil
}
