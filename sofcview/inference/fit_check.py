"""How well a model's sections match the image."""


class FitCheck:
    pass
