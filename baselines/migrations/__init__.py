"""All the code that reads the files of earlier releases."""
