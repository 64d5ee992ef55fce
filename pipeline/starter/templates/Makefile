# Pass options through ARGS: make build ARGS="handbook --format pdf"
WIKIBAKE ?= wikibake

.PHONY: build watch check clean

build watch check clean:
	@$(WIKIBAKE) $@ $(ARGS)
