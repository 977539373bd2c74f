package cli

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

const readiness = "http://127.0.0.1:8080/readyz"

func init() { register((*app).healthCommand) }

func (*app) healthCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "health [URL]",
		Short: "Ask a running desk whether it is ready",
		Long: "Ask a running desk whether it is ready, and exit with 1 if not: a health check for an image\n" +
			"that has no shell. It reads no configuration. The URL is " + readiness + " unless given.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := http.NewRequestWithContext(cmd.Context(), http.MethodGet, append(args, readiness)[0], nil)
			if err != nil || request.URL.Host == "" {
				return fmt.Errorf("give a whole URL, such as %s", readiness)
			}
			client := http.Client{Timeout: 4 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
			response, err := client.Do(request)
			if err != nil {
				return fmt.Errorf("the desk does not answer: %w", err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(io.LimitReader(response.Body, 200)) // the status decides
			said := strings.TrimSpace(string(body))
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("%s: %s", response.Status, said)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), said)
			return err
		},
	}
}
