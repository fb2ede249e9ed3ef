from django.db import migrations, models

# All that there were when the existing plans were locked.
CHECKS = [
    "structure",
    "timestamps",
    "camera",
    "joint_limits",
    "desync",
    "gripper",
    "length",
    "camera_sync",
]


class Migration(migrations.Migration):
    dependencies = [("pilots", "0001_initial")]

    operations = [
        migrations.AddField("delivery", "checks", models.JSONField(default=CHECKS)),
        migrations.AlterField("delivery", "checks", models.JSONField(default=list)),
    ]
