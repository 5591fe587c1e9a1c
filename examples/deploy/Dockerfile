# Builds a service with probes, and a sidecar. Run it in the service's module, with latecc's source beside it:
#
#	docker build --build-context latecc=../latecc --target=app -t app .
#	docker build --build-context latecc=../latecc --target=sidecar -t latecc .

FROM golang:1.26 AS tool
RUN --mount=type=bind,from=latecc,target=/latecc \
    --mount=type=cache,target=/go/pkg/mod \
    --mount=type=cache,target=/root/.cache \
    CGO_ENABLED=0 go build -C /latecc -o /usr/local/bin/latecc ./cmd/latecc

# /root/.cache has Go's objects and latecc's compiler, which takes a minute or two to build the first time.
FROM tool AS build
RUN --mount=type=bind,target=/src \
    --mount=type=cache,target=/go/pkg/mod \
    --mount=type=cache,target=/root/.cache \
    CGO_ENABLED=0 go build -C /src -toolexec=latecc -o /app .

FROM scratch AS sidecar
COPY --from=tool /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=tool /usr/local/bin/latecc /latecc
ENTRYPOINT ["/latecc"]

FROM scratch AS app
COPY --from=build /app /app
ENTRYPOINT ["/app"]
