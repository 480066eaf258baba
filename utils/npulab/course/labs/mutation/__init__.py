"""For a lab's author: puts one mistake into a solution, and sees whether the check finds it."""
