"""The system libraries that gmsh's wheel needs. `python -m osseo.system` installs them."""

import os
import shutil
import subprocess
import sys

INSTALLERS = {
    "apt-get": "apt-get update && apt-get install -y --no-install-recommends "
    "libglu1-mesa libgl1 libxcursor1 libxft2 libxinerama1 libgomp1",
    "dnf": "dnf install -y mesa-libGLU mesa-libGL libXcursor libXft libXinerama libgomp",
    "zypper": "zypper -n install libGLU1 Mesa-libGL1 libXcursor1 libXft2 libXinerama1 libgomp1",
    "pacman": "pacman -S --noconfirm --needed glu libglvnd libxcursor libxft libxinerama",
}


def install_command() -> str | None:
    """The shell command for this system's package manager, to be run as root."""
    return next((line for manager, line in INSTALLERS.items() if shutil.which(manager)), None)


def advice() -> str:
    command = install_command()
    install = f"run: sudo sh -c '{command}'" if command else "install them"
    return (
        f"gmsh needs the system libraries GLU, GL, Xcursor, Xft and Xinerama. So {install}"
        "\nWithout root, run the workflow with `--sdm conda` (see docs/clusters.md)."
    )


def gmsh_loads() -> bool:
    return not subprocess.run([sys.executable, "-c", "import gmsh"], capture_output=True).returncode


def main() -> None:
    """Install the libraries if they are missing and no password is needed, or say how to."""
    if gmsh_loads():
        return
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if (command := install_command()) and (not as_root or shutil.which("sudo")):
        subprocess.run([*as_root, "sh", "-c", command])
    if not gmsh_loads():
        sys.exit(advice())


if __name__ == "__main__":
    main()
