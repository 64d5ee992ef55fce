"""The ferry company that the tests of requests ask about."""

from tests.ingest.chats.exports import chatgpt, zipped

PRICING, HIRING, CHINESE = (f"raw/export.zip#{name}" for name in ("c-1", "c-2", "c-3"))
PUFFIN, SKUA = FLEET = ["wiki/fleet/Puffin.md", "wiki/fleet/Skua.md"]
DECK, SLIPWAY = ROADMAP = ["wiki/projects/Deck repairs.md", "wiki/projects/New slipway.md"]
TERMS, GUIDE, SALES = "wiki/Terms and conditions.md", "wiki/游客指南.md", "raw/sales.csv"

FILES = {
    PUFFIN: "---\naliases: [the old boat]\n---\n# Puffin\n\nPuffin seats 120 people. Her battery is new.\n",
    SKUA: "# Skua\n\nSkua seats 80 people. Her skipper's pay is under Salaries.\n",
    "wiki/fleet/Salaries.md": "---\nprivate: true\ntags: [roadmap]\n---\nBattery: see bonus.csv.\n",
    "wiki/fleet/bonus.csv": "who,battery bonus\nAnn,9100\n",
    DECK: "---\ntags: [roadmap]\n---\n# Deck repairs\n\nThe planks are rotten.\n",
    SLIPWAY: "---\ntags: [roadmap, 基建]\n---\n# New slipway\n\nIt will have a battery charger.\n",
    "wiki/routes/Harbour Line.md": "# Harbour Line\n\nIt sails hourly.\n",
    "wiki/routes/Outer Line.md": "# Outer Line\n\nIt sails daily.\n",
    TERMS: "# Terms and conditions\n\nDogs travel free.\n",
    GUIDE: "# 游客指南\n\n请提前购票。码头有充电设施。\n",
    "wiki/broken.md": b"\xff\xfe\x00",
    SALES: "month,tickets\nMay,40\n",
    "raw/export.zip": zipped(
        {
            "conversations.json": [
                chatgpt(
                    "c-1", "Pricing for next summer", "What fare?", "Charge 12 pounds.", day="2026-09-01"
                ),
                chatgpt("c-3", "明年的价格调整", "票价多少？", "十二镑。", day="2026-09-02"),
                chatgpt("c-2", "Hiring a mate", "Who?", "Someone with a radio licence.", day="2026-09-03"),
            ]
        }
    ),
}
