package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestHealthFollowsTheDesksAnswer(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("/readyz", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the database is out of reach", http.StatusServiceUnavailable)
	})
	mux.HandleFunc("/dropped", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	server := httptest.NewServer(mux)
	defer server.Close()

	expectExit(t, 0, []string{"health", server.URL + "/healthz"}, "ok")
	expectExit(t, 1, []string{"health", server.URL + "/readyz"}, "503", "the database is out of reach")
	expectExit(t, 1, []string{"health", server.URL}, "404 Not Found")
	expectExit(t, 1, []string{"health", server.URL + "/dropped"}, "does not answer")
	expectExit(t, 1, []string{"health", server.Listener.Addr().String()}, "give a whole URL")
}
