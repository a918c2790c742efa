"""The scripts that go into a packed policy's image. They import nothing of the lab's."""
