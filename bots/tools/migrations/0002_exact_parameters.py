from django.db import migrations

import bots.tools.models
import flows.fields


class Migration(migrations.Migration):
    dependencies = [
        ("tools", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="httptool",
            name="parameters",
            field=flows.fields.ExactJSONField(
                blank=True,
                default=bots.tools.models.no_parameters,
                validators=[bots.tools.models.validate_parameters],
            ),
        ),
    ]
