"""What every back end must do. To run it against one, subclass `Contract` with a `backend` fixture that is empty."""

from tests.indexer.backends.contract.amending import Amending
from tests.indexer.backends.contract.counting import Counting
from tests.indexer.backends.contract.dating import Dating
from tests.indexer.backends.contract.finding import Finding
from tests.indexer.backends.contract.meaning import ByMeaning
from tests.indexer.backends.contract.placing import Placing
from tests.indexer.backends.contract.publishing import Publishing
from tests.indexer.backends.contract.wording import Wording


class Contract(Amending, ByMeaning, Counting, Dating, Finding, Placing, Publishing, Wording):
    pass
