# Packages that are missing, and cimplec itself, go into .lib.
export R_LIBS := $(CURDIR)/.lib$(if $(R_LIBS),:$(R_LIBS))

# The last release, whose documented code must keep running.
RELEASE = 2d8a8d8

VARIANTS = test-sanitize test-clang test-serial test-torture test-minimal
.PHONY: install demo test $(VARIANTS) test-arm test-released test-slurm cross check \
  check-current coverage fuzz bench document format lint

install:
	@mkdir -p .lib .build
	@Rscript tools/dependencies.R
	@# R does not know that objects depend on headers.
	@find src -name '*.o' ! -newer "$$(ls -t src/*.h | head -n 1)" -exec rm {} +
	@MAKEFLAGS=-j$$(getconf _NPROCESSORS_ONLN) R CMD INSTALL --library=.lib . \
	  > .build/install.log 2>&1 || { cat .build/install.log; exit 1; }

demo: install
	Rscript tools/demo.R

test: install
	@Rscript tools/dependencies.R testthat withr callr
	@Rscript tools/test.R '$(FILTER)'

$(VARIANTS): test-%: install
	@Rscript tools/dependencies.R testthat withr callr
	sh tools/variant.sh $* '$(FILTER)'

test-released: install
	@Rscript tools/dependencies.R knitr
	Rscript tools/released.R $(RELEASE)

test-slurm: install
	sh tools/slurm.sh

cross: install
	sh tools/cross.sh

test-arm: cross
	sh tools/test-arm.sh '$(FILTER)'

check: install
	@Rscript tools/dependencies.R testthat withr callr knitr rmarkdown
	sh tools/check.sh

check-current:
	sh tools/check-current.sh

coverage: install
	@Rscript tools/dependencies.R testthat withr callr covr
	Rscript tools/coverage.R

fuzz: install
	Rscript tools/fuzz.R $(CALLS)

bench: install
	Rscript inst/bench/run.R $(TOPICS)

document:
	@mkdir -p .lib
	@Rscript tools/dependencies.R roxygen2
	Rscript tools/document.R

format:
	clang-format -i $(filter-out src/routines.h,$(wildcard src/*.[ch]))

lint: install
	@Rscript tools/dependencies.R lintr
	Rscript tools/lint.R
	sh tools/lint-c.sh
