from core.forms import Form, TextField


class NewCommentForm(Form):
    text = TextField(
        label="Add a comment",
        help_text="Type @ and a name to notify someone. Vendors never see comments.",
        error_messages={"required": "Write the comment."},
    )

    prefix = "comment"
