#!/usr/bin/env bats
# pscan as a new user gets it: installed from a tarball whose folder is then deleted.

bats_require_minimum_version 1.5.0
load support/budget
load support/ranks

fresh_make() { env -u MAKEFLAGS -u BUILD make -s -j2 "$@"; }

# Builds a C program against the install: build SOURCE PACKAGE...
build() {
    # shellcheck disable=SC2046 # a list of words
    "${COMPILER:-cc}" -O2 -Wall -Wextra -Werror "$1" $(pkg-config --cflags --libs "${@:2}") -o "$BATS_TEST_TMPDIR/program"
}

# Checks a program's output against the "Prints:" patterns in its source: prints SOURCE COMMAND...
prints() {
    local expected got
    expected=$(sed -n -E 's,^(//|#) Prints: ,,p' "$1")
    got=$("${@:2}" 2>&1)
    # shellcheck disable=SC2053 # a pattern
    [[ -n $expected && $got == $expected ]] || { echo "$1 printed: $got"; return 1; }
}

setup_file() {
    export PREFIX=$BATS_FILE_TMPDIR/prefix SOURCE=$PWD
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig PATH=$PREFIX/bin:$PATH
    # A repository of the tree as it is now, committed or not.
    mkdir "$BATS_FILE_TMPDIR/origin"
    tar -c --exclude=./build --exclude=./.git . | tar -x -C "$BATS_FILE_TMPDIR/origin"
    cd "$BATS_FILE_TMPDIR/origin" || return
    git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -q -m test
    fresh_make dist
    tar -x -f pscan-*.tar.gz -C "$BATS_FILE_TMPDIR"
    fresh_make -C "$BATS_FILE_TMPDIR"/pscan-* install PREFIX="$PREFIX"
    rm -r "$BATS_FILE_TMPDIR"/pscan-*
}

setup() {
    cp -r "$SOURCE/docs/examples" "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR/examples" || return
}

@test "each example prints what it says" {
    for example in *.c; do
        [ "$example" != mpi_scan.c ] || continue
        build "$example" pscan
        prints "$example" ../program
    done
}

@test "Python calls the library on NumPy and PyOpenCL arrays" {
    LD_LIBRARY_PATH=$PREFIX/lib prints from_python.py /usr/bin/python3 from_python.py
}

@test "the libraries have a soname and show only pscan_ names" {
    objdump -p "$PREFIX/lib/libpscan.so" | grep -q 'SONAME *libpscan.so.0$'
    [ "$(nm -D --defined-only "$PREFIX/lib/libpscan.so" | grep -c -v ' pscan_')" = 0 ]
    [ "$(nm -g --defined-only "$PREFIX/lib/libpscan.a" | grep ' [A-Z] ' | grep -c -v ' pscan_')" = 0 ]
}

@test "find_package gives a shared and a static target" {
    cmake -S cmake -B ../cmake -DCMAKE_PREFIX_PATH="$PREFIX"
    cmake --build ../cmake
    prints first.c ../cmake/first
    prints first.c ../cmake/first_static
}

@test "SHARED_LUA links the shared Lua into both libraries and the programs" {
    prefix=$BATS_TEST_TMPDIR/prefix
    fresh_make -C "$BATS_FILE_TMPDIR/origin" BUILD="$BATS_TEST_TMPDIR/build" CFLAGS=-O0 MPI_PACKAGE= \
        SHARED_LUA=1 PREFIX="$prefix" install
    objdump -p "$prefix/lib/libpscan.so" | grep -q 'NEEDED *liblua'
    "$prefix/bin/pscan-gen" inclusive:sum:i32 | grep -q 'kernel '
    cmake -S cmake -B ../cmake -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build ../cmake
    objdump -p ../cmake/first_static | grep -q 'NEEDED *liblua'
    prints first.c ../cmake/first
    prints first.c ../cmake/first_static
}

@test "a clone builds with clang and the usual flags, stages with DESTDIR, and uninstalls" {
    stage=$BATS_TEST_TMPDIR/stage
    git clone -q "file://$BATS_FILE_TMPDIR/origin" ../clone
    fresh_make -C ../clone install CC=clang CFLAGS='-O0 -Werror' HOST_CFLAGS=-O1 LDFLAGS=-Wl,-z,defs PREFIX=/opt/pscan DESTDIR="$stage"
    grep -q -x 'prefix=/opt/pscan' "$stage/opt/pscan/lib/pkgconfig/pscan.pc"
    cmake -S cmake -B ../cmake -DCMAKE_PREFIX_PATH="$stage/opt/pscan"
    cmake --build ../cmake
    prints first.c ../cmake/first
    fresh_make -C ../clone uninstall PREFIX=/opt/pscan DESTDIR="$stage"
    [ -z "$(find "$stage" ! -type d)" ]
}

@test "make names an SQLite that is too old" {
    printf 'Name: SQLite\nDescription: old\nVersion: 3.30.1\n' >../sqlite3.pc
    PKG_CONFIG_PATH=$BATS_TEST_TMPDIR run -2 fresh_make -n -C "$SOURCE"
    [[ $output == *'needs SQLite 3.31.0 or later, and this is 3.30.1'* ]]
}

@test "the quick start ends with a tuned kernel" {
    git clone -q "file://$BATS_FILE_TMPDIR/origin" ../clone
    for budget in 12 24 48; do # a busy machine needs more
        XDG_DATA_HOME=$BATS_TEST_TMPDIR run -0 env -u MAKEFLAGS CFLAGS=-O1 HOST_CFLAGS=-O0 ../clone/scripts/quickstart --budget $budget
        [[ ${lines[-1]} != tuned:* ]] || break
    done
    [[ ${lines[-1]} == tuned:* ]]
}

@test "a C++ host, and hosts with their own Lua, SQLite and locale" {
    COMPILER=c++ build "$SOURCE/tests/hosts/host.cpp" pscan
    ../program
    localedef -i de_DE -f UTF-8 "$BATS_TEST_TMPDIR/de_DE.UTF-8"
    for lua in luajit lua5.1; do
        build "$SOURCE/tests/hosts/crowded_host.c" $lua sqlite3 pscan
        LOCPATH=$BATS_TEST_TMPDIR LC_ALL=de_DE.UTF-8 ../program
        # shellcheck disable=SC2046 # a list of words
        cc "$SOURCE/tests/hosts/crowded_host.c" -I"$PREFIX/include" "$PREFIX/lib/libpscan.a" \
            $(pkg-config --cflags --libs $lua sqlite3 OpenCL) -lm -o ../program
        LOCPATH=$BATS_TEST_TMPDIR LC_ALL=de_DE.UTF-8 ../program
    done
}

@test "MPI, with 1 to 5 ranks" {
    build mpi_scan.c pscan_mpi
    prints mpi_scan.c ranks 3 ../program
    build "$SOURCE/tests/hosts/ranks.c" pscan_mpi
    for count in 1 2 3 4 5; do
        ranks $count ../program
    done
}

@test "the manual pages render, and cover every option and function" {
    for program in pscan-tune pscan-gen; do
        page=$(MANWIDTH=200 LC_ALL=C man --warnings -M "$PREFIX/share/man" $program 2>../warnings)
        [ ! -s ../warnings ]
        for option in $($program --help | grep -o -e '--[a-z]*'); do
            [[ $page == *"$option"* ]]
        done
    done
    page=$(MANWIDTH=200 man -M "$PREFIX/share/man" 3 pscan pscan_mpi)
    for function in $(cat "$PREFIX"/include/*.h | grep -o 'pscan_[a-z_]*(' | tr -d '('); do
        [[ $page == *"$function"* ]]
    done
}

@test "each block of code in the docs stands in a file that the tests compile" {
    squeeze() { tr -d ' \n'; }
    everything=$(cat ./*.c ./*.cl cmake/CMakeLists.txt "$SOURCE"/templates/{*,*/*,*/*/*}/*.{lua,cl.in} "$PREFIX"/include/*.h | squeeze)
    awk -v to="$BATS_TEST_TMPDIR" '/^```(c|lua|cmake)$/ { file = to "/" ++n ".block"; next }
        /^```/ { file = "" } file { print > file }' "$SOURCE"/README.md "$SOURCE"/docs/*.md
    for block in ../*.block; do
        [[ $everything == *"$(squeeze <"$block")"* ]] || { cat "$block"; return 1; }
    done
}

@test "each command in the docs runs" {
    # What takes minutes is cut short here; other tests run make's targets and the scripts.
    make() { env -u MAKEFLAGS make -n -C "$SOURCE" "$@" >/dev/null; }
    sudo() { "$@"; }
    mpirun() { ranks "${@:2}"; }
    pscan-tune() {
        [[ $* =~ --(list|show|report|merge) ]] || set -- "$@" --largest 4096 --budget 1
        command pscan-tune "$@"
    }
    export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
    export HOME=$BATS_TEST_TMPDIR
    unset XDG_DATA_HOME
    export PSCAN_SYSTEM_DB=$HOME/system.db
    tune_through 3 command pscan-tune --problem inclusive:sum:i32 --largest 4096
    mkdir docs scripts && ln -s "$PWD" docs/examples
    for script in "$SOURCE"/scripts/*; do ln -s /bin/true "scripts/${script##*/}"; done
    eval "$(awk '/^```sh$/ { inside = 1; next } /^```/ { inside = 0 } inside' "$SOURCE"/README.md "$SOURCE"/docs/*.md)"
}
