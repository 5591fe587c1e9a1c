.PHONY: accuracy

# Prints the table of docs/accuracy.md. It needs a quiet machine.
accuracy:
	go test -count=1 -timeout 30m -v -run TestTable ./cmd/latecc/internal/accuracy -table
