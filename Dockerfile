FROM --platform=$BUILDPLATFORM golang:1.27.3 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=devel
ENV CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH
RUN go build -trimpath -ldflags "-s -w -X github.com/parleydesk/parley/bot/cli.version=$VERSION" -o /out/usr/bin/parley ./cmd/parley \
 && scripts/notices >/out/THIRD_PARTY_NOTICES.txt \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt \
 && install -d -m 1777 /out/tmp

# No shell and no PostgreSQL: the configuration must set database_url.
FROM scratch
COPY --from=build /out/ /
WORKDIR /etc/parley
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["/usr/bin/parley", "health"]
ENTRYPOINT ["/usr/bin/parley"]
CMD ["run"]
