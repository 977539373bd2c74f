package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv("EXAMPLE_RUNS_MAIN") != "" {
		main()
	}
	m.Run()
}

func TestTheCommandLineAnswersOnIRC(t *testing.T) {
	t.Parallel()
	const answer = "Deliveries go to dock 3."
	s, dir := newServer(t), t.TempDir()
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q}}]}`,
			`{"action": "reply", "text": "`+answer+`", "facts": ["dock"], "topics": []}`)
	}))
	t.Cleanup(model.Close)
	must(t, os.WriteFile(filepath.Join(dir, "parley.yaml"), fmt.Appendf(nil, `listen: 127.0.0.1:0
model: {name: scripted, base_url: %q}
connections: [{platform: irc, server: %q, tls: false, password: %s, channels: "#Dock"}]
channels: [{id: "irc/main/#dock"}]`, model.URL, s.address, password), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "records.csv"),
		[]byte("id,counterparty,kind,text,share,verified,valid_until\ndock,*,logistics,"+answer+",yes,yes,\n"), 0o600))
	self, err := os.Executable()
	must(t, err)
	parley := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), self, args...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "EXAMPLE_RUNS_MAIN=1"), t.Output()
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, patience
		return cmd
	}
	must(t, parley("records", "import", "records.csv").Run())

	noor := s.client(t, "Noor")
	noor.do("JOIN #DOCK")
	run := parley("run")
	must(t, run.Start())
	t.Cleanup(func() {
		if err := run.Wait(); !run.ProcessState.Success() {
			t.Errorf("after SIGTERM: %v", err)
		}
	})
	eventually(t, "the desk has joined", func() bool { return len(noor.lines(":desk!")) > 0 })
	noor.do("PRIVMSG #dock :desk: where do deliveries go?")
	eventually(t, "it has answered", func() bool { return len(noor.lines(" :"+answer)) == 1 })
}
