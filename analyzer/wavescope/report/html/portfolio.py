"""The page that compares many repositories."""

from wavescope.model import TIERS, Portfolio
from wavescope.report.html.single_file import render_document


def render_portfolio_html(portfolio: Portfolio) -> str:
    products = {target: info.product for target, info in portfolio.target_info.items()}
    return render_document(
        "portfolio.html",
        ("dom", "theme", "switch", "portfolio"),
        portfolio=portfolio,
        targets=[{"id": target, "product": products.get(target, target)} for target in portfolio.targets],
        audited=[repository for repository in portfolio.repositories if not repository.error],
        failed=[repository for repository in portfolio.repositories if repository.error],
        tiers=TIERS,
    )
