"""The jobs of gapdb as plain functions. `import gapdb` offers them all."""
