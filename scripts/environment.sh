# Sourced by the other scripts: makes .venv on first use, and again when the pins change.
# It installs every extra and development tool, unless the script has set `extra` to the one that it needs, or to "".
extra=${extra-dev}
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

# LAB_PYTHON, or else 3.11 if it is there, since the league runs programs on that.
find_python() {
    candidates=(python3.11 python3 python3.12 python3.13 python3.14)
    [ -z "${LAB_PYTHON:-}" ] || candidates=("$LAB_PYTHON")
    for candidate in "${candidates[@]}"; do
        if "$candidate" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "The lab needs Python 3.11 to 3.14, and tried: ${candidates[*]}. Set LAB_PYTHON to the path of one." >&2
    return 2
}

pip_install() {
    LAB_COMPILE=0 "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
        --constraint "$root/constraints.txt" "$@" >&2
}

install_lab() {
    [ ! -e "$venv/has-dev" ] && [ ! -e "$venv/has-${extra:-lab}" ] || return 0
    echo "Installing the lab${extra:+ and its $extra extra} into $venv. This happens once, and takes up to a minute." >&2
    pip_install --no-build-isolation --editable "$root${extra:+[$extra]}" || return
    # pip would use one core, and compile the libraries' tests. Under PYTHONDONTWRITEBYTECODE nothing else would do it.
    "$venv/bin/python" -W ignore -m compileall -qq -j 0 -x 'site-packages/.*/(tests|third_party)/' \
        "$venv/lib" "$root/lab" "$root/players" "$root/tournament" || true # Some libraries ship files that are not Python 3.
    touch "$venv/has-lab" "$venv/has-${extra:-lab}"
}

# Again whenever its source or the compiler changes. This stamp only saves starting Python on every run: the lab checks
# for itself that a build matches the source.
compile_simulation() {
    local builds=$root/lab/__compiled__ stamp
    [ "${LAB_COMPILE:-}" != 0 ] || return 0
    stamp="$(command -v "${CC:-cc}" || true) $(find "$root"/lab/{compiled.py,engine,seat} "$venv/pyvenv.cfg" \
        \( -name '*.py' -o -name pyvenv.cfg \) -exec cat {} + | cksum)"
    if [ "$(cat "$builds/stamp" 2>/dev/null)" != "$stamp" ]; then
        (cd "$root" && "$venv/bin/python" -m scripts.compilation) || true # it has said why
        mkdir -p "$builds" && echo "$stamp" >"$builds/stamp"
    fi
}

# The checkout's path is part of the stamp, because a virtual environment does not survive a move.
stamp="$root $(cat "$root/constraints.txt" "$root/pyproject.toml" | cksum)${LAB_PYTHON:+ $LAB_PYTHON}"
if [ "$(cat "$venv/stamp" 2>/dev/null)" != "$stamp" ]; then
    python=$(find_python) || exit 2
    echo "Making $venv." >&2
    build_tools=$("$python" -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["build-system"]["requires"])' <"$root/pyproject.toml")
    # shellcheck disable=SC2086
    { "$python" -m venv --clear "$venv" >&2 && pip_install $build_tools editables; } || exit 2
    echo "$stamp" >"$venv/stamp"
fi

# Side by side. Nothing goes through the pipe, but Ctrl-C stops both of its ends, as it would not stop a background job.
install_lab | compile_simulation || exit 2
