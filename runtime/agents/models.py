from decimal import Decimal
from typing import Any

from django.core.validators import MinValueValidator
from django.db import models

from accounts.models import Workspace
from runtime.models import Run

DEFAULT_MONTHLY_COST = Decimal(100)
DEFAULT_MONTHLY_UNPRICED_TOKENS = 100_000_000


def _price(label: str, **options: Any) -> "models.DecimalField[Any, Any]":
    return models.DecimalField(label, max_digits=16, decimal_places=8, validators=[MinValueValidator(0)], **options)


class ModelPrice(models.Model):
    """Takes the place of the price table's entry, or prices a model that the table does not know."""

    model = models.CharField(max_length=200, help_text="As it is written in the Agent node, such as llama3.2.")
    provider = models.CharField(
        max_length=50,
        blank=True,
        help_text="openai, anthropic, google or xai. If left empty, the price holds wherever the model runs.",
    )
    input_price = _price("dollars for a million tokens in")
    output_price = _price("dollars for a million tokens out")
    cached_price = _price(
        "dollars for a million cached tokens in", null=True, blank=True, help_text="If left empty, as other tokens in."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "provider"], name="one_price_a_model")]

    def __str__(self) -> str:
        return self.model

    def clean(self) -> None:
        self.model, self.provider = self.model.strip().lower(), self.provider.strip().lower()


class ServicePrice(models.Model):
    """For the log entries of an outside workflow."""

    slug = models.CharField(max_length=200, unique=True, help_text="As the workflow sends it in worker_slug.")
    call_price = _price("dollars for a call", default=0)
    input_price = _price("dollars for a unit of input_size", default=0)
    output_price = _price("dollars for a unit of output_size", default=0)

    def __str__(self) -> str:
        return self.slug

    def clean(self) -> None:
        self.slug = self.slug.strip().lower()


class Budget(models.Model):
    """A workspace without one has the defaults."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="+")
    cost = models.DecimalField(
        "dollars a month",
        max_digits=14,
        decimal_places=4,
        default=DEFAULT_MONTHLY_COST,
        validators=[MinValueValidator(0)],
        help_text="For Agent and Hand Off together. Months are counted in UTC.",
    )
    unpriced_tokens = models.PositiveBigIntegerField(
        "tokens a month of models without a price", default=DEFAULT_MONTHLY_UNPRICED_TOKENS
    )

    class Meta:
        verbose_name = "monthly limit"

    def __str__(self) -> str:
        return f"Monthly limit of {self.workspace}"


class Spending(models.Model):
    """A month's sums for one model or service. They outlive the runs that they came from."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    month = models.DateField()
    name = models.CharField("model or service", max_length=200)
    calls = models.BigIntegerField(default=0)
    input_tokens = models.BigIntegerField("tokens in", default=0)
    output_tokens = models.BigIntegerField("tokens out", default=0)
    unpriced_tokens = models.BigIntegerField("tokens without a price", default=0)
    cost = models.DecimalField(max_digits=24, decimal_places=8, default=0)

    class Meta:
        verbose_name_plural = "spending"
        constraints = [models.UniqueConstraint(fields=["workspace", "month", "name"], name="one_sum_a_month")]

    def __str__(self) -> str:
        return f"{self.name} in {self.month:%B %Y}"


class Hold(models.Model):
    """The most that a call under way can use, so that many calls at once cannot pass the month's limit together."""

    call = models.CharField(primary_key=True, max_length=100)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    amount = models.DecimalField(max_digits=24, decimal_places=8)
    is_priced = models.BooleanField(help_text="Whether the amount is dollars, or tokens.")
    expires_at = models.DateTimeField(help_text="In case its worker is lost.")

    def __str__(self) -> str:
        return f"Set aside for {self.call}"


class SharedUse(models.Model):
    """What calls to models have set aside or used under the limit of a run that has sub flows."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    call = models.CharField(max_length=100, blank=True, help_text="Empty for the sum of the calls that are over.")
    amount = models.DecimalField(max_digits=24, decimal_places=8, default=0)
    is_priced = models.BooleanField(help_text="Whether the amount is dollars, or tokens.")
    expires_at = models.DateTimeField(null=True, help_text="In case the call's worker is lost.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "call", "is_priced"], name="one_shared_use_a_call")]

    def __str__(self) -> str:
        return f"Use under {self.run_id}"
