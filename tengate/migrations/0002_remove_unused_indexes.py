from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("tengate", "0001_initial"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="dealing",
            name="yield_gaps",
        ),
        migrations.RemoveIndex(
            model_name="dealing",
            name="awards",
        ),
        migrations.RemoveIndex(
            model_name="summary",
            name="freshness",
        ),
    ]
