"""What several families of learners share. Of those families, it imports only from `tabular`."""
