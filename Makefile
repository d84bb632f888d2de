.PHONY: build test lint

build:
	CGO_ENABLED=0 go build -trimpath -o bin/petrel ./cmd/petrel

test:
	go test ./...

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet ./...
	go tool staticcheck ./...
