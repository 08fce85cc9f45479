#!/bin/sh
# Runs tests on Debian's R for 64-bit ARM, under qemu-user, with the objects from tools/cross.sh.
# Without a filter, it runs the test files that compare vector paths, which are the kernels'.
set -eu
folder=$PWD/.build/arm
system=$folder/system

# Unpacks the packages into a folder. Nothing is installed on this machine.
if [ ! -d "$system" ]; then
  mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial" && : > "$folder/apt/status"
  apt="apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State=$folder/apt
    -o Dir::State::status=$folder/apt/status -o Dir::Cache=$folder/apt"
  $apt update
  $apt install --yes --download-only --no-install-recommends r-base-core r-cran-testthat \
    r-cran-clue r-cran-data.table r-cran-irlba r-cran-patchwork r-cran-nnls r-cran-quadprog
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb -x "$package" "$folder/unpacked"; done
  mv "$folder/unpacked" "$system" && rm -r "$folder/apt"
fi
home=$system/usr/lib/R
libraries=$system/usr/lib/aarch64-linux-gnu

# The R code is the same on every platform, so this machine's R installs it.
rm -rf "$folder/source" "$folder/library" && mkdir "$folder/source" "$folder/library"
cp -R DESCRIPTION NAMESPACE LICENSE R data inst "$folder/source"
R CMD INSTALL --no-test-load --library="$folder/library" "$folder/source"
mkdir "$folder/library/cimplec/libs"
aarch64-linux-gnu-gcc -shared -fopenmp .build/cross/aarch64-linux-gnu/*.o "$home/lib/libR.so" \
  "$system"/lib/aarch64-linux-gnu/libz.so.1 "$system"/lib/aarch64-linux-gnu/libbz2.so.1 -lm \
  -o "$folder/library/cimplec/libs/cimplec.so"

kernels=$(cd tests/testthat && grep -l expect_reproducible test-*.R | sed 's/^test-/^/; s/[.]R$/$/')
export CIMPLEC_EMULATED=true
R_HOME=$home R_SHARE_DIR=$system/usr/share/R/share R_LIBS=$folder/library:$home/site-library \
  qemu-aarch64 -L "$system" -E "LD_LIBRARY_PATH=$home/lib:$libraries/blas:$libraries/lapack" \
  "$home/bin/exec/R" --no-echo --vanilla --file=tools/test.R \
  --args "${1:-$(echo $kernels | tr ' ' '|')}"
