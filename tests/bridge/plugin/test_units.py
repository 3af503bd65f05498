import subprocess


def test_the_units_pass_without_a_host(build):
    result = subprocess.run([build / "tests/units"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
