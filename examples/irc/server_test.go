package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	password = "synthetic-7c41e09b5d"
	patience = 90 * time.Second // it only matters when a test fails
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func listen(t testing.TB) *net.TCPListener {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// server is a real ngIRCd on loopback.
type server struct{ address string }

func newServer(t testing.TB) server {
	program := "ngircd"
	for _, prefix := range []string{"/usr", "/usr/local", "/opt/homebrew", "/home/linuxbrew/.linuxbrew"} {
		if found, err := exec.LookPath(prefix + "/sbin/ngircd"); err == nil {
			program = found
		}
	}
	if _, err := exec.LookPath(program); err != nil {
		t.Fatal("ngircd is not installed; `make test` installs it")
	}

	listener, dir := listen(t), t.TempDir()
	config := filepath.Join(dir, "ngircd")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `[Global]
Name = irc.test
Listen = 127.0.0.1
MotdPhrase = hello
Password = %s
[Limits]
MaxConnectionsIP = 0
MaxJoins = 0
MaxNickLength = 30
MaxPenaltyTime = 0
[Options]
DNS = no
Ident = no
PAM = no
IncludeDir = %s
`, password, dir), 0o600))

	// It inherits its socket, as from systemd, so that no other test can take the port first.
	socket, err := listener.File()
	must(t, err)
	defer socket.Close()
	cmd := exec.Command("/bin/sh", "-c", `LISTEN_FDS=1 LISTEN_PID=$$ exec "$0" --nodaemon --passive --config "$1"`, program, config)
	cmd.ExtraFiles = []*os.File{socket}
	var log strings.Builder
	cmd.Stdout, cmd.Stderr = &log, &log
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); t.Failed() {
			t.Log("ngircd's log ends:\n", log.String()[max(0, log.Len()-2000):])
		}
	})
	return server{listener.Addr().String()}
}

// client is a person's connection. It shares no code with the adapter.
type client struct {
	t     testing.TB
	conn  net.Conn
	mu    sync.Mutex
	heard []string
	pings int
}

func (s server) client(t testing.TB, nick string) *client {
	conn, err := net.Dial("tcp", s.address)
	must(t, err)
	c, done := &client{t: t, conn: conn}, make(chan struct{})
	t.Cleanup(func() { conn.Close(); <-done })
	go func() {
		defer close(done)
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			if token, ping := strings.CutPrefix(lines.Text(), "PING"); ping {
				fmt.Fprintf(conn, "PONG%s\r\n", token)
			}
			c.mu.Lock()
			c.heard = append(c.heard, lines.Text())
			c.mu.Unlock()
		}
	}()
	fmt.Fprintf(conn, "PASS %s\r\nNICK %s\r\nUSER person 0 * :A person\r\n", password, nick)
	eventually(t, nick+" is welcomed", func() bool { return len(c.lines(" 376 ")) > 0 })
	return c
}

// do returns once the server has carried out the commands.
func (c *client) do(commands ...string) {
	c.mu.Lock()
	c.pings++
	token := fmt.Sprintf(":done-%d.", c.pings)
	c.mu.Unlock()
	fmt.Fprint(c.conn, strings.Join(append(commands, "PING "+token), "\r\n"), "\r\n")
	eventually(c.t, "the server has caught up", func() bool { return len(c.lines(token)) > 0 })
}

func (c *client) lines(containing string) (found []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, line := range c.heard {
		if strings.Contains(line, containing) {
			found = append(found, line)
		}
	}
	return found
}

// relay stands between the desk and the server, to break the connection.
type relay struct {
	address string
	mu      sync.Mutex
	links   map[net.Conn]net.Conn // the server's end → the desk's
	// tamper sees each line from the desk, and reports whether to pass it on.
	tamper func(line string, desk, server net.Conn) bool
}

func newRelay(t testing.TB, listener net.Listener, to string, tamper func(string, net.Conn, net.Conn) bool) *relay {
	r := &relay{address: listener.Addr().String(), links: map[net.Conn]net.Conn{}, tamper: tamper}
	var running sync.WaitGroup
	running.Go(func() {
		for desk, err := listener.Accept(); err == nil; desk, err = listener.Accept() {
			server, err := net.Dial("tcp", to)
			if err != nil {
				desk.Close()
				continue
			}
			r.mu.Lock()
			r.links[server] = desk
			r.mu.Unlock()
			running.Go(func() { r.carry(desk, server) })
			running.Go(func() { _, _ = io.Copy(desk, server); r.cut(server, false) })
		}
	})
	t.Cleanup(func() { listener.Close(); r.Drop(false); running.Wait() })
	return r
}

func (r *relay) carry(desk, server net.Conn) {
	defer desk.Close()
	defer r.cut(server, false)
	for lines := bufio.NewScanner(desk); lines.Scan(); {
		if r.tamper(lines.Text(), desk, server) {
			fmt.Fprint(server, lines.Text(), "\r\n")
		}
	}
}

func (r *relay) cut(server net.Conn, silently bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if desk := r.links[server]; desk != nil && !silently {
		desk.Close()
	}
	delete(r.links, server)
	server.Close()
}

// Drop implements adaptertest.Breaker.
func (r *relay) Drop(silently bool) {
	r.mu.Lock()
	servers := slices.Collect(maps.Keys(r.links))
	r.mu.Unlock()
	for _, server := range servers {
		r.cut(server, silently)
	}
}
