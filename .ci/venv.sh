# prepare_venv FOLDER PYTHON PIP_ARGUMENT...: make a virtual environment, and install into it.
prepare_venv() {
    [ -x "$1/bin/pip" ] || "$2" -m venv "$1"
    "$1/bin/python" -m pip install --quiet "${@:3}"
}
