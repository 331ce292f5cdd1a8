"""The kernel is the judge of what tests/programs/sockets.c asks of the bench's sockets."""
import subprocess

from kernel_can import ip
from own_programs import built


def test_the_kernels_sockets_pass_the_same_checks():
    ip("link add vcanfd type vcan", "link set vcanfd mtu 72", "link set vcanfd up")
    try:
        result = subprocess.run([built("sockets.c"), "vcanfd"], capture_output=True, text=True)
    finally:
        ip("link delete vcanfd")
    assert result.stdout == "all hold\n", result.stderr
