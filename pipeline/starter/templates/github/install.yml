      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      # Never by its bare name: wikibake is not on PyPI, and a package of that name there is someone else's.
      - name: Install wikibake
        id: install
        env:
          SOURCE: ${{ vars.WIKIBAKE_SOURCE <% if source %>|| '<{ source }>' <% endif %>}}
        run: |
          case "$SOURCE" in
            git+*://* | https://* | ./*) python -m pip install --quiet "$SOURCE" ;;
            *)
              echo "::error title=Where is wikibake?::Set the repository variable WIKIBAKE_SOURCE (Settings," \
                "Secrets and variables, Actions) to git+https://HOST/PATH@COMMIT, or to a wheel's URL or ./path."
              exit 1
              ;;
          esac
