#!/bin/sh
# Builds the package another way in .build, and runs the tests on it:
# sanitize, clang, serial (no OpenMP), torture (a garbage collection at every allocation in C) or
# minimal (as on a machine with only testthat: CRAN's current imports, and no suggested package).
set -eu
root=$PWD/.build/$1
rm -rf "$root" && mkdir -p "$root/source" "$root/library"
cp -R DESCRIPTION NAMESPACE LICENSE R src data inst man "$root/source"
export R_MAKEVARS_USER="$root/Makevars" R_LIBS="$root/library:${R_LIBS:-}"
: > "$R_MAKEVARS_USER"
run=

case $1 in
  sanitize)
    flags="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
    printf 'CC = gcc %s\nCFLAGS = -g -O1 -fno-omit-frame-pointer\n' "$flags" > "$R_MAKEVARS_USER"
    echo 'LDFLAGS += -Wl,--wrap=scratch' >> "$R_MAKEVARS_USER"
    cp tools/sanitize.c "$root/source/src"
    # R itself is not instrumented, and frees little at exit. C++ packages need their library early.
    run="env ASAN_OPTIONS=detect_leaks=0"
    run="$run LD_PRELOAD=$(gcc -print-file-name=libasan.so):$(gcc -print-file-name=libstdc++.so)"
    ;;
  clang) printf 'CC = clang\nCFLAGS = -O2 -Wall -pedantic\n' > "$R_MAKEVARS_USER" ;;
  serial) echo 'SHLIB_OPENMP_CFLAGS =' > "$R_MAKEVARS_USER" ;;
  torture) cp tools/torture.R "$root/source/R/zzz-torture.R" && export TORTURE_LOG="$root/reached" ;;
  minimal)
    mkdir "$root/site"
    Rscript - "$root/site" <<'END'
needed <- tools::package_dependencies("testthat", installed.packages(), recursive = TRUE)[[1]]
needed <- setdiff(c("testthat", needed), rownames(installed.packages(priority = "base")))
stopifnot(file.symlink(find.package(needed), commandArgs(trailingOnly = TRUE)))
END
    export R_LIBS="$root/library" R_LIBS_USER="$root/library" R_LIBS_SITE="$root/site"
    export R_ENVIRON=/dev/null # Debian's adds libraries.
    Rscript tools/dependencies.R
    ;;
  *) echo "Unknown variant: $1" >&2 && exit 2 ;;
esac

R CMD INSTALL --preclean --no-test-load --library="$root/library" "$root/source"
$run Rscript tools/test.R "${2:-}"

if [ "$1" = sanitize ] && [ -z "${2:-}" ]; then $run Rscript tools/fuzz.R 2000; fi

if [ "$1" = torture ] && [ -z "${2:-}" ]; then
  missed=$(grep -o 'ffi_[a-z0-9_]*' src/routines.h | sort -u | grep -vxFf "$TORTURE_LOG" || true)
  [ -z "$missed" ] || { echo "No test reached:" $missed && exit 1; }
fi
