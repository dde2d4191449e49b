"""The example quiz. It installs as `gapdb.examples`."""
