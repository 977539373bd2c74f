package desk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func (d *Desk) mount() {
	d.Mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	d.Mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := d.Ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	d.metrics.Registry.MustRegister(gauges{d})
	d.Mux.Handle("GET /metrics", promhttp.HandlerFor(d.metrics.Registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	for _, conn := range d.conns {
		if handler, serves := conn.Adapter.(http.Handler); serves {
			d.Mux.Handle("/platforms/"+conn.Label+"/", http.StripPrefix("/platforms/"+conn.Label, handler))
		}
	}
}

// Ready says what keeps the desk from working, if anything does.
func (d *Desk) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	switch {
	case d.draining.Load():
		return errors.New("the desk is stopping")
	case d.replica.ID() == 0 || d.DB.Ping(ctx) != nil:
		return errors.New("the database is out of reach")
	}
	for _, conn := range d.conns {
		if !conn.Up() {
			return fmt.Errorf("the connection to %s is down", conn.Label)
		}
	}
	return nil
}
